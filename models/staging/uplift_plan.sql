select {{ uplift.literal(tojson(uplift.make_plan())) }} as plan
