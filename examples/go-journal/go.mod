module example.com/go-journal

go 1.19
