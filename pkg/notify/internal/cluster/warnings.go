package cluster

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/events/writer"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/recent"
)

// Warnings tells the owner of one of our objects what went wrong, in the log and as a Kubernetes
// Event. It never makes its caller wait.
type Warnings struct {
	log    logrus.FieldLogger
	recent *recent.Set
	writer *writer.Writer
}

// NewWarnings returns a Warnings that creates Events once it is run.
func NewWarnings(client *Client, log logrus.FieldLogger) (*Warnings, error) {
	instance, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	return &Warnings{
		log:    log,
		recent: recent.New(time.Minute),
		writer: writer.New(writer.Options{Client: client.events, Controller: "hostmaster-notify", Instance: instance, Log: log}),
	}, nil
}

// Warn reports a problem, at most once a minute for each object and reason.
func (w *Warnings) Warn(kind string, object metav1.Object, reason, message string) {
	if !w.recent.Add(w.recent.Key(0, string(object.GetUID()), reason)) {
		return
	}
	message = Shorten(message)
	w.log.WithFields(logrus.Fields{strings.ToLower(kind): Key(object), "reason": reason}).Warn(message)
	w.writer.Write(&writer.Event{
		Object: corev1.ObjectReference{
			APIVersion: v1.GroupVersion().String(), Kind: kind,
			Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		},
		Warning: true, Reason: reason, Action: "Notify", Note: message, At: time.Now(),
	})
}

// Run creates Events until ctx ends.
func (w *Warnings) Run(ctx context.Context) { w.writer.Run(ctx) }

// Shorten cuts a message to what an Event or a condition should hold.
func Shorten(message string) string {
	const limit = 1000
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "…"
}
