"""What typed input would submit, for a policy to judge: whole lines, however they were put together."""
