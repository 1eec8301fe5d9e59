{{ seamgate.violations(ref("order_decisions")) }}
