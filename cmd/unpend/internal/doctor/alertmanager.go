package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/alertmanager"
)

func checkAlertmanagers(ctx context.Context, s *section, settings config.Alertmanager) {
	for _, address := range settings.Addresses() {
		name, err := config.WithoutLogin(address), alertmanager.Check(ctx, settings, address)
		if err == nil {
			s.ok("%s takes alerts", name)
			continue
		}
		s.problem("%s takes no alerts: %v", name, err)
		s.hint(alertmanagerHint(err))
	}
}

func alertmanagerHint(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch answer, answered := errors.AsType[*alertmanager.StatusError](err); {
	case untrusted:
		return "Set alertmanager.tls.caFile to the authority that signed its certificate, and use a name that the certificate has."
	case !answered:
		return "Check alertmanager.url and alertmanager.tls, and any NetworkPolicy or proxy on the way."
	case answer.Code == http.StatusUnauthorized, answer.Code == http.StatusForbidden:
		return "Set alertmanager.user and ALERTMANAGER_PASSWORD, or ALERTMANAGER_TOKEN, to a login that may post alerts."
	case answer.Code >= http.StatusInternalServerError:
		return "Check that Alertmanager is running behind that address."
	default:
		return "Give the address at which Alertmanager's own page is, with its scheme and any path prefix. unpend follows no redirect."
	}
}
