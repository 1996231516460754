"""Offers other servers' tool names, which translate a call and leave the work to the layers below."""
