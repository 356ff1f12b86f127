package karpenter

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/test/lab"
)

// capacityWebhook gives a launched claim the capacity of its machine, as a cloud's provider does. kwok writes the
// pods' requests there, and Karpenter counts that against the pool's limits. A later write would leave time for a pass
// that overruns them.
type capacityWebhook struct{ *httptest.Server }

func newCapacityWebhook() capacityWebhook {
	return capacityWebhook{httptest.NewTLSServer(http.HandlerFunc(serveCapacity))}
}

func (w capacityWebhook) register(ctx context.Context, l *lab.Lab) error {
	return l.Create(ctx, &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "capacity", Labels: map[string]string{lab.KeepLabel: "true"}},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "capacity.lab.example.com", AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(registrationv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &w.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: w.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Update},
				Rule: registrationv1.Rule{
					APIGroups: []string{"karpenter.sh"}, APIVersions: []string{"v1"}, Resources: []string{"nodeclaims/status"},
				},
			}},
		}},
	})
}

func serveCapacity(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	err := json.NewDecoder(r.Body).Decode(&review)
	if err == nil && review.Request != nil {
		review.Response, err = correctCapacity(review.Request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Request = nil
	_ = json.NewEncoder(w).Encode(review) // the API server reports an answer that is cut short
}

func correctCapacity(request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	var claim NodeClaim
	if err := json.Unmarshal(request.Object.Raw, &claim); err != nil {
		return nil, err
	}
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}
	machine, known := TypeOf(claim.Labels)
	if !known || claim.Status.ProviderID == "" {
		return response, nil
	}
	capacity, err := json.Marshal(machine.capacity())
	response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	response.Patch = fmt.Appendf(nil, `[{"op": "add", "path": "/status/capacity", "value": %s}]`, capacity)
	return response, err
}
