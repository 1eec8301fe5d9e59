seeds:
  - name: seamgate_hold_reasons
    description: Every reason for which seamgate holds a build.
    config: &switch
      enabled: "{{ (var('seamgate_reporting', false) | string | lower == 'true') | as_bool }}"
    columns:
      - {name: reason, description: "The code, as in `seamgate_holds`."}
      - {name: meaning, description: What happened.}
      - {name: remedy, description: The way out.}

  - name: seamgate_problems
    description: >
      Every `problem` that a seamgate check stores with its evidence. `rule_failures` also stores
      the names of a contract's own rules.
    config: *switch
    columns:
      - {name: check_type, description: "The check, as in `seamgate_check_history`."}
      - {name: problem, description: "The code, as in the check's stored rows."}
      - {name: meaning, description: What the check found.}
      - {name: remedy, description: "What to do, if the data is wrong."}
