# These stand in for tables that a loader fills. In a live project they are sources.
seeds:
  - name: order_arrivals
    description: Every order as the shop's vendor delivered it, retries and mistakes included.
    config:
      column_types:
        order_id: &text "{{ 'string' if target.type in ('bigquery', 'spark') else 'varchar' }}"
        customer_id: integer
        amount_units: integer
        ordered_on: date
        delivered_on: date
    data_tests:
      # Complete: each day's rows and amounts against the vendor's own totals.
      - seamgate.source_count:
          name: arrivals_match_control_file
          arguments:
            control_table: ref('order_control')
            interval_column: delivered_on
            sums: [amount_units]
            as_of: "{{ var('as_of') }}"
      # Plausible: warns of an odd day even when the vendor's totals agree with it.
      - seamgate.volume_band:
          name: arrivals_are_usual
          arguments:
            interval_column: delivered_on
            min_width: "50%"
            as_of: "{{ var('as_of') }}"

  - name: order_control
    description: The vendor's control file, with the rows and the amounts that it sent each day.

  - name: customer_list
    description: The export of the customer system.
    config:
      column_types:
        customer_id: integer
        customer_name: *text
        region: *text
