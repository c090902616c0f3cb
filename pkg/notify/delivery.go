package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sirupsen/logrus"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/recent"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/sink"
)

// delivery is one event on its way through one Alert.
type delivery struct {
	controller *Controller
	alert      *v1.Alert
	message    sink.Message
	// repeat is the key under which the event counts as already sent to this Alert.
	repeat recent.Key
}

// Send looks the Provider up for each attempt, so that queued notifications go out once it is fixed.
func (d *delivery) Send(ctx context.Context) error {
	c := d.controller
	provider := c.providers.get(providerKey(d.alert))
	switch {
	case provider == nil:
		return errors.New("there is no such Provider")
	case provider.Spec.Suspend:
		return errors.New("the Provider is suspended")
	}
	preparing, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	target := c.targets.of(provider.UID)
	config, err := target.configure(preparing, c, provider)
	if err == nil {
		_, err = c.identify(preparing, provider, &config)
	}
	if err != nil {
		c.providers.queue.AddAfter(cluster.Key(provider), time.Second) // Its status should show the error.
		return err
	}
	return target.sender.Send(ctx, &config, &d.message)
}

func (d *delivery) Delayed(err error) {
	d.controller.metrics.delayed.Inc()
	d.warn("NotificationDelayed", "will be retried", err)
}

func (d *delivery) Done(err error) {
	c := d.controller
	log := func() *logrus.Entry {
		return c.log.WithFields(logrus.Fields{
			"alert": cluster.Key(d.alert), "object": d.message.InvolvedObject.String(), "reason": d.message.Reason,
		})
	}
	if err == nil {
		c.metrics.delivered.Inc()
		log().Debug("Delivered a notification")
		return
	}
	c.repeats.Forget(d.repeat) // Nobody got this event, so the same one again is not a repeat.
	c.metrics.failed.Inc()
	log().WithError(err).Error("Gave up on a notification")
	d.warn("NotificationDispatchFailed", "could not be delivered", err)
}

func (d *delivery) warn(reason, outcome string, err error) {
	d.controller.warnings.Warn("Alert", d.alert, reason,
		fmt.Sprintf("A notification to the Provider %q %s: %v", d.alert.Spec.ProviderRef.Name, outcome, err))
}

// size estimates the bytes of memory that the delivery holds.
func (d *delivery) size() int {
	const perEntry = 48
	size := 1024 + len(d.message.Message)
	for key, value := range d.message.Metadata {
		size += len(key) + len(value) + perEntry
	}
	for _, name := range d.message.OtherNames {
		size += len(name) + perEntry
	}
	return size
}
