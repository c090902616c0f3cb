package cli

import (
	"cmp"
	"fmt"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// ownerFlags say how our records are told from others'.
type ownerFlags struct {
	registry, migrateFrom string
	config                registry.Config
}

func (f *ownerFlags) bind(set *flagSet) {
	c := &f.config
	set.Section(sectionCommon).Flag("txt-owner-id", "The ID that identifies this cluster's records; give each cluster its own. "+
		`Without one it is "default", and records are deleted only if Hostmaster sees their object go.`).PlaceHolder("ID").StringVar(&c.OwnerID)
	s := set.Section(sectionOwnership)
	s.Flag("registry", "How ownership is tracked. txt uses TXT records. noop treats every record within the domain filter as Hostmaster's.").
		Default("txt").HintOptions("txt", "noop").StringVar(&f.registry)
	s.Flag("txt-prefix", "Text before the name of each ownership record. It may hold %{record_type}.").PlaceHolder("TEXT").StringVar(&c.Prefix)
	s.Flag("txt-suffix", "Text after the first label of each ownership record. It may hold %{record_type}.").PlaceHolder("TEXT").StringVar(&c.Suffix)
	s.Flag("txt-wildcard-replacement", "A label that stands for * in the names of ownership records.").
		PlaceHolder("LABEL").StringVar(&c.WildcardReplacement)
	s.Flag("txt-encrypt-enabled", "Encrypt the ownership records that are written.").BoolVar(&c.Encrypt)
	s.Flag("txt-encrypt-aes-key", "The key of encrypted ownership records: 32 bytes, or their base64. Pass it as a variable, from a Secret.").
		PlaceHolder("KEY").StringVar(&c.AESKey)
	s.Flag("migrate-from-txt-owner", "Take over the records of this owner ID, if an object in this cluster asks for them.").PlaceHolder("ID").StringVar(&f.migrateFrom)
}

// id returns the owner ID that is written, which is "default" if none was given.
func (f *ownerFlags) id() string { return cmp.Or(f.config.OwnerID, registry.DefaultOwner) }

// apply puts the registry into the controller's options.
func (f *ownerFlags) apply(options *controller.Options) error {
	if f.registry == "noop" {
		options.NoRegistry = true
		return nil
	}
	if f.registry != "txt" {
		return fmt.Errorf(`--registry=%s is not supported: use --registry=txt, and run "hostmaster adopt --all" to take over the existing records`, f.registry)
	}
	txt, err := registry.New(f.config)
	if err != nil {
		return option.Flags{
			"OwnerID":             "--txt-owner-id",
			"Prefix":              "--txt-prefix",
			"Suffix":              "--txt-suffix",
			"WildcardReplacement": "--txt-wildcard-replacement",
			"AESKey":              "--txt-encrypt-aes-key",
			"Encrypt":             "--txt-encrypt-enabled",
		}.Reword(err)
	}
	options.Registry = txt
	options.MigrateFrom = f.migrateFrom
	return nil
}
