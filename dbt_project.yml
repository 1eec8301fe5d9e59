name: seamgate
version: "0.1.0"
config-version: 2
require-dbt-version: [">=1.10.8", "<3.0.0"]
