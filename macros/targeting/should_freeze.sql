{# True for a campaign that has a name and is not frozen yet. #}
{% macro should_freeze(campaign) %}
    {% if campaign is none or not uplift.is_building() %}
        {% do return(false) %}
    {% endif %}
    {% set is_frozen = uplift.is_built(this) and uplift.rows('select 1 from ' ~ this.render() ~ ' where campaign = ' ~ uplift.literal(campaign) ~ ' limit 1') %}
    {% if is_frozen %}
        {% do log('The campaign "' ~ campaign ~ '" is already frozen. Its assignments stay as they are.', info=true) %}
    {% else %}
        {% do log('Freezing the campaign "' ~ campaign ~ '"', info=true) %}
    {% endif %}
    {% do return(not is_frozen) %}
{% endmacro %}
