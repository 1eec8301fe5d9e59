"""Fill control tables with the totals of sources that the warehouse cannot query."""
