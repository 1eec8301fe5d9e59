{{ seamgate.decide(ref("arrivals")) }}
