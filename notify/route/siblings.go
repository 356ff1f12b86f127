package route

import (
	"regexp"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// generatedName matches what the API server makes of a generateName: five letters of an alphabet without vowels.
// Custom resources are never read, so the name is all there is to go by. Argo's CronWorkflows add a Unix time instead.
var generatedName = regexp.MustCompile(`^(.+?)(?:[bcdfghjklmnpqrstvwxz24-9]{5}|-\d{10})$`)

// keepsItsName has the kinds whose objects stay while their pods come and go.
var keepsItsName = []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "CronJob"}

// Family is the same for siblings: bare pods, Jobs or custom resources of one kind and namespace, with one value of a
// configured label or else one generateName. It is empty for a workload that can have none.
func Family(cfg *config.Config, data event.Data) string {
	workload := data.Diagnosis.Workload
	if slices.Contains(keepsItsName, workload.Kind) {
		return ""
	}
	scope := data.Diagnosis.Namespace + "/" + workload.Kind + "/"
	for _, key := range cfg.Noise.Siblings.Labels {
		if value := data.Routing.Labels[key]; value != "" {
			return scope + key + "=" + value
		}
	}
	if match := generatedName.FindStringSubmatch(workload.Name); match != nil {
		return scope + match[1]
	}
	return ""
}
