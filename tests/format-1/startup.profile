# classvault profile 1
b.txt
