{{ seamgate.listed_rows(["customer"], [[7], [8], [8]]) }}
