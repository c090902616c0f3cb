package rdata_test

import (
	"fmt"
	"log"

	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

func ExampleParse() {
	value, err := rdata.Parse("MX", "10  Mail.Example.com.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value)
	fmt.Println(rdata.ZoneFile("MX", value))
	// Output:
	// 10 mail.example.com
	// 10 mail.example.com.
}
