"""The stores that run in the lane's own process. Each has `prepare` and `rows`; see `driving.Store`."""
