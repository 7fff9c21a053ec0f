// Command go-journal serves customers and products from one journal file, with idempotency keys.
package main

import (
	"flag"
	"log"
	"net/http"
)

func main() {
	port := flag.String("port", "8080", "the port to listen on, at 127.0.0.1")
	path := flag.String("journal", "journal.jsonl", "the journal file, which processes may share")
	flag.Parse()

	store, err := openStore(*path)
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/v1/customers", collection{store, "customer"})
	http.Handle("/v1/products", collection{store, "product"})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+*port, nil))
}
