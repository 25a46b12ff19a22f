{{ uplift.diagnostic('uplift_support') }}
