{{ seamgate.decide(ref("order_arrivals"), references={"customers": ref("customers")}) }}
