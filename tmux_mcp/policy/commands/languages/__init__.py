"""The languages other than shell that commands carry."""
