"""Models the line being edited, so that a policy judges whole lines however they were typed."""
