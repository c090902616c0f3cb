package cli

import "strings"

// sectionCompat holds the flags of ExternalDNS that do nothing here.
const sectionCompat = "ExternalDNS"

// bindCompat takes every flag of ExternalDNS that belongs to no component here, so that a Deployment's
// arguments need no editing.
func bindCompat(set *flagSet) {
	s := set.Section(sectionCompat)
	ignore := func(why, switches, values, lists string) {
		for kind, names := range [...]string{kindSwitch: switches, kindValue: values, kindList: lists} {
			for name := range strings.FieldsSeq(names) {
				s.Ignored(name, flagKind(kind), why)
			}
		}
	}
	ignore("It is for a source that is not built in, and choosing that one stops the start.",
		"", "connector-source-server skipper-routegroup-groupversion", "gloo-namespace")
	ignore("It is for a provider or registry that is not built in, and choosing that one stops the start.",
		`aws-sd-service-cleanup godaddy-api-ote ns1-ignoressl oci-auth-instance-principal ovh-enable-cname-relative`,
		`alibaba-cloud-config-file alibaba-cloud-zone-type dynamodb-region dynamodb-table exoscale-apienv exoscale-apikey
		exoscale-apisecret exoscale-apizone exoscale-zones-cache-duration godaddy-api-key godaddy-api-secret godaddy-api-ttl
		ns1-endpoint ns1-min-ttl oci-compartment-ocid oci-config-file oci-zone-scope oci-zones-cache-duration
		ovh-api-rate-limit ovh-endpoint`,
		`aws-sd-create-tag`)
	ignore("Zones are mirrored in memory and checked for drift, so there is no cache to tune.",
		"", "provider-cache-time txt-cache-interval", "")
}
