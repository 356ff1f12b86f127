package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
)

const (
	pageSize     = "250"
	wholeObjects = "application/json"
	onlyMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
)

// annotatable gives the Accept header for each kind whose annotation can name a channel. ReplicaSets are left out,
// since old ones keep old annotations.
var annotatable = map[string]string{
	cluster.KindNamespace:             onlyMetadata,
	cluster.KindPod:                   onlyMetadata,
	cluster.KindDeployment:            wholeObjects,
	cluster.KindStatefulSet:           wholeObjects,
	cluster.KindDaemonSet:             wholeObjects,
	cluster.KindJob:                   wholeObjects,
	cluster.KindCronJob:               wholeObjects,
	cluster.KindReplicationController: wholeObjects,
}

// annotated is the few fields that are read of an object. Doctor may run in the daemon's container, where a second
// view of the cluster could exceed the memory limit.
type annotated struct {
	Metadata struct {
		Name, Namespace string
		Labels          map[string]string
		OwnerReferences []metav1.OwnerReference
		Annotations     struct {
			Channel string `json:"unpend.dev/slack-channel"`
		}
	}
	Spec struct{ Template, JobTemplate *annotated }
}

// channels gives the object's own annotation, and those of its templates.
func (o *annotated) channels() []string {
	if o == nil {
		return nil
	}
	found := append(o.Spec.Template.channels(), o.Spec.JobTemplate.channels()...)
	if own := strings.TrimSpace(o.Metadata.Annotations.Channel); own != "" {
		found = append(found, own)
	}
	return found
}

func (d *destinations) addAnnotated(ctx context.Context, s *section, api *apiServer) {
	if d.config.Slack.BotToken == "" {
		return
	}
	if api == nil {
		s.note("the channels that annotations and templates name were not checked, since the cluster was not read")
		return
	}
	var unread []string
	for _, kind := range kinds.All() {
		accept, wanted := annotatable[kind.Name]
		if !wanted {
			continue
		}
		err := api.each(ctx, kind, accept, func(object annotated) { d.addObject(kind.Name, object) })
		if apierrors.IsForbidden(err) {
			unread = append(unread, kind.Resource)
		} else if err != nil && !apierrors.IsNotFound(err) {
			s.problem("cannot look for annotations on %s: %v", kind.Resource, api.cluster.Explain(err))
			return
		}
	}
	if len(unread) > 0 {
		s.note("no permission to look for annotations on %s", strings.Join(unread, ", "))
	}
}

func (d *destinations) addObject(kind string, object annotated) {
	meta := object.Metadata
	// A CronJob's Jobs are skipped, since the finished ones keep old annotations.
	owned := len(meta.OwnerReferences) > 0
	pastRun := kind == cluster.KindJob && owned && meta.OwnerReferences[0].Kind == cluster.KindCronJob
	if pastRun || !d.config.Namespaces.Allows(cmp.Or(meta.Namespace, meta.Name)) {
		return
	}
	if kind == cluster.KindNamespace {
		d.addTemplates(meta.Name, meta.Labels)
	}
	for _, channel := range object.channels() {
		d.addAnnotation(channel, kind+" "+path.Join(meta.Namespace, meta.Name), kind == cluster.KindPod && owned)
	}
}

func (a *apiServer) each(ctx context.Context, kind kinds.Kind, accept string, visit func(annotated)) error {
	root := "/apis"
	if kind.Group == "" {
		root = "/api"
	}
	for next := ""; ; {
		result := a.get(root, kind.Group, kind.Version, kind.Resource).SetHeader("Accept", accept).
			Param("limit", pageSize).Param("continue", next).Do(ctx)
		body, err := result.Raw()
		if err != nil {
			return result.Error()
		}
		var page struct {
			Metadata metav1.ListMeta
			Items    []annotated
		}
		if err := json.Unmarshal(body, &page); err != nil {
			return err
		}
		for _, object := range page.Items {
			visit(object)
		}
		next = page.Metadata.Continue
		if next == "" {
			return nil
		}
	}
}
