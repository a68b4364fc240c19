"""A marketplace in Node, Express and React."""
