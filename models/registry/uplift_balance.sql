{{ uplift.diagnostic('uplift_balance') }}
