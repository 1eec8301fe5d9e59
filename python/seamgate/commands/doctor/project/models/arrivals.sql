-- fmt: off
{# Order 2 arrives twice, order 3 has a negative amount, and customer 8 is listed twice. #}
{% set rows = [] %}
{% for id, customer, amount, day in [(1, 7, 10, 1), (2, 7, 20, 8), (2, 7, 20, 15), (3, 8, -5, 15)] %}
    {% do rows.append([id, customer, amount, seamgate.time_literal("2024-01-%02d 12:00:00" % day)]) %}
{% endfor %}
{{ seamgate.listed_rows(["id", "customer", "amount", "ordered_at"], rows) }}
