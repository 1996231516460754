"""Policy files of every dialect, read into the one model."""
