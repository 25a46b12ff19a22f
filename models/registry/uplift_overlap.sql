{{ uplift.diagnostic('uplift_overlap') }}
