function fish_right_prompt
  date +%T
end
