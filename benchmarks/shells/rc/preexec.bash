PS0+='$(history 1 >>~/preexec.log)'
