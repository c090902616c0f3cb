package crdstatus

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// reasonPublished is that of the condition while it is true.
const reasonPublished = "Published"

// isShown reports whether the object is known to have this verdict in its status. That spares a start
// from reading all objects a second time.
func isShown(verdict controller.Verdict, withCondition bool) bool {
	needed := endpoint.AcknowledgedGeneration
	if withCondition {
		needed = endpoint.AcknowledgedReady
	}
	return verdict.Reason == "" && verdict.Acknowledged >= needed
}

// setStatus puts a verdict into the object, and reports whether that changed it. It leaves every
// other field and condition as it is, which is why the object is not decoded into a struct.
func setStatus(object *unstructured.Unstructured, verdict controller.Verdict, withCondition bool) bool {
	if string(object.GetUID()) != verdict.UID || object.GetGeneration() != verdict.Generation {
		return false // It has changed since, and gets another verdict.
	}
	before, _ := object.Object["status"].(map[string]any)
	status := map[string]any{}
	maps.Copy(status, before)
	if verdict.Reason == "" {
		status["observedGeneration"] = verdict.Generation
	}
	if withCondition {
		conditions, _ := status["conditions"].([]any)
		status["conditions"] = withReady(conditions, verdict)
	}
	object.Object["status"] = status
	return len(status) > 0 && !reflect.DeepEqual(status, before)
}

// withReady returns a copy of conditions in which Ready is as the verdict says.
func withReady(conditions []any, verdict controller.Verdict) []any {
	ready := readyCondition(verdict)
	conditions = slices.Clone(conditions)
	for i, item := range conditions {
		old, _ := item.(map[string]any)
		if old["type"] != crd.ConditionReady {
			continue
		}
		if since, given := old["lastTransitionTime"]; given && old["status"] == ready["status"] {
			ready["lastTransitionTime"] = since
		}
		conditions[i] = ready
		return conditions
	}
	return append(conditions, ready)
}

func readyCondition(verdict controller.Verdict) map[string]any {
	condition := map[string]any{
		"type": crd.ConditionReady, "status": "True", "reason": reasonPublished, "message": "its records are in DNS",
		"observedGeneration": verdict.Generation, "lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
	}
	if verdict.Reason == "" {
		return condition
	}
	condition["status"] = "False"
	condition["reason"] = string(verdict.Reason)
	condition["message"] = verdict.Message
	if verdict.Name != "" {
		condition["message"] = fmt.Sprintf("%q: %s", verdict.Name, verdict.Message)
	}
	return condition
}
