package rules

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

func (deviceRule) workloadChanges(in *Input, a remedy.Attempt) []remedy.Change {
	if a.Report == nil || a.Report.Lead() == nil || a.Report.Lead().Device == nil || a.Plan.Has(remedy.CorrectDevices) {
		return nil
	}
	why := a.Report.Lead().Device
	source := why.Claim.Source
	template := cluster.Find[*cluster.ResourceClaimTemplate](in.View, source)
	switch {
	case why.Fault == fit.SourceMissing:
		if meant, typo := words.Meant(source.Name, objectNames(in.View, source.Kind, source.Namespace)); typo {
			return []remedy.Change{pointAt(source, meant, "correct "+source.Name+" to "+meant)}
		}
	case template == nil:
	case template.Devices != why.Claim.Requests:
		return renewClaims(in, template)
	case why.Fault == fit.ClassMissing:
		if meant, typo := words.Meant(why.Class, objectNames(in.View, cluster.KindDeviceClass, "")); typo {
			return correctTemplate(in, template, why.Class, meant, why.Class, meant)
		}
	case why.Fault == fit.NoneSelected, why.Fault == fit.SelectorError:
		values := a.Report.Evaluator.Snapshot().DeviceValues(why.Class, otherwiseEligible(a.Report, a.Report.Lead()))
		if corrected, from, to := correctSelector(why.Selector, values); from != "" {
			return correctTemplate(in, template, why.Selector, corrected, from, to)
		}
	}
	return nil
}

// pointAt has the pods name another claim or template.
func pointAt(source cluster.Key, name, title string) remedy.Change {
	return remedy.Change{
		Kind: remedy.CorrectDevices, Actions: []event.Action{event.ActionCorrect}, Subjects: []string{source.Name, name},
		Disruption: remedy.Slight, Needed: true, Title: title,
		EditSpec: func(spec *corev1.PodSpec) {
			for i := range spec.ResourceClaims {
				field := &spec.ResourceClaims[i].ResourceClaimTemplateName
				if source.Kind == cluster.KindResourceClaim {
					field = &spec.ResourceClaims[i].ResourceClaimName
				}
				if ptr.Deref(*field, "") == source.Name {
					*field = &name
				}
			}
		},
	}
}

// correctTemplate makes a copy in which a class or a selector is replaced, as a template cannot be changed.
// wrong and right are the words in it that differ.
func correctTemplate(in *Input, template *cluster.ResourceClaimTemplate, old, corrected, wrong, right string) []remedy.Change {
	if in.Workload.Planned {
		return nil
	}
	claim := template.Devices.Decode()
	var patch []remedy.Operation
	mend := func(path string, class *string, selectors []resourcev1.DeviceSelector) {
		if *class == old {
			*class, patch = corrected, append(patch, remedy.Operation{Op: "replace", Path: path + "/deviceClassName", Value: remedy.Encode(corrected)})
		}
		for i, selector := range selectors {
			if selector.CEL != nil && selector.CEL.Expression == old {
				selector.CEL.Expression = corrected
				patch = append(patch, remedy.Operation{Op: "replace", Path: fmt.Sprintf("%s/selectors/%d/cel/expression", path, i), Value: remedy.Encode(corrected)})
			}
		}
	}
	for i, request := range claim.Requests {
		path := "/spec/spec/devices/requests/" + strconv.Itoa(i)
		if exactly := request.Exactly; exactly != nil {
			mend(path+"/exactly", &exactly.DeviceClassName, exactly.Selectors)
		}
		for j := range request.FirstAvailable {
			mend(path+"/firstAvailable/"+strconv.Itoa(j), &request.FirstAvailable[j].DeviceClassName, request.FirstAvailable[j].Selectors)
		}
	}
	copied := &cluster.ResourceClaimTemplate{Namespace: template.Namespace, Devices: cluster.NewDeviceRequests(claim)}
	for serial := 2; copied.Name == "" || in.View.Get(copied.Key()) != nil; serial++ {
		copied.Name = fmt.Sprintf("%.240s-%d", template.Name, serial)
	}
	c := pointAt(template.Key(), copied.Name, "correct "+wrong+" to "+right+" in a copy of the template "+template.Name+", and use that")
	c.Detail = "A ResourceClaimTemplate cannot be changed, so the copy is called " + copied.Name + "."
	c.Steps, c.OwnObject, c.Prerequisite = remedy.CopySteps(template.Key(), copied.Name, patch...), true, true
	c.Simulate = putting(copied)
	return []remedy.Change{c}
}

// renewClaims is for pods whose claims were made before their template was replaced.
func renewClaims(in *Input, template *cluster.ResourceClaimTemplate) []remedy.Change {
	w := in.Workload
	steps, few := remedy.DeletePodsSteps(w.Namespace, w.Unscheduled())
	// A Job counts a deleted pod as a failure.
	if !few || w.Controller == nil || w.Kind() == cluster.KindJob || w.Kind() == cluster.KindCronJob {
		return nil
	}
	return []remedy.Change{{
		Kind: remedy.CorrectDevices, Actions: []event.Action{event.ActionRestart}, Subjects: []string{template.Name}, Disruption: remedy.Slight,
		Title: "delete the stuck pods, so that their replacements get claims from the current " + template.Name, Steps: steps, OwnObject: true,
		Detail:   "The template has been replaced since, and a pod keeps the claim that it was given.",
		Simulate: func(change *simulate.Change) { change.Evict = append(change.Evict, w.Unscheduled()...) },
	}}
}
