{# Every setting, without its `uplift_` prefix: the forms that it takes, and its default. #}
{% macro setting_specs() %}
    {% do return({
        'history': ['input', none],
        'clients': ['input', none],
        'results': ['input', none],
        'id': ['name', none],
        'period': ['name', none],
        'treatment': ['name', none],
        'control': ['label', false],
        'outcome': ['name', none],
        'features': ['names', none],
        'exclude': ['names', []],
        'allow': ['names', []],
        'ordinal': ['orders', {}],
        'revenue': ['amount', none],
        'cost': ['amount by offer', none],
        'send_cost': ['number by offer', 0],
        'propensity': ['amount by offer', none],
        'split': ['name', none],
        'true_effect': ['amount by offer', none],
        'compare': ['names', []],
        'learner': ['name', 'auto'],
        'baselines': ['names', none],
        'model': ['label', none],
        'budget': ['number', none],
        'max_clients': ['count', none],
        'eligible': ['name', none],
        'campaign': ['label', none],
        'holdout': ['share', 0.1],
        'explore': ['share', 0],
        'absent_as_zero': ['flag', false],
        'schema': ['name', none],
        'output': ['name', none],
        'parquet': ['flag', false],
        'demo': ['flag', false],
        'demo_rows': ['count', 20000],
        'demo_clients': ['count', 20000],
        'demo_seed': ['count', 1],
        'demo_assignment': ['name', 'targeted'],
    }) %}
{% endmacro %}


{% macro demo_settings() %}
    {% do return({
        'history': 'uplift_demo_history',
        'clients': 'uplift_demo_clients',
        'id': 'client_id',
        'treatment': 'offer',
        'control': 'none',
        'outcome': 'booked',
        'features': [
            'channel', 'device', 'dest_tier', 'lead_time', 'funnel_depth', 'price_sort_used',
            'past_coupon_user', 'recent_ad_exposure', 'tenure_days', 'hour_local',
        ],
        'ordinal': {'dest_tier': ['tier1', 'tier2', 'tier3']},
        'revenue': 'revenue',
        'cost': 'voucher_cost',
        'true_effect': 'true_uplift',
    }) %}
{% endmacro %}


{# The settings that a stored model has fixed: changing one takes a new training. #}
{% macro training_setting_names() %}
    {% do return([
        'treatment', 'control', 'outcome', 'features', 'exclude', 'allow', 'ordinal', 'revenue', 'cost',
        'propensity', 'split', 'true_effect', 'compare', 'learner', 'baselines',
    ]) %}
{% endmacro %}


{% macro limits() %}
    {% do return({'features': 1000, 'offers': 20, 'arm_rows': 50, 'arm_converters': 10}) %}
{% endmacro %}


{% macro versions() %}
    {% do return({'package': '0.1.0', 'format': 1}) %}
{% endmacro %}
