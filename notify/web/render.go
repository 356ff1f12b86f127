package web

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal/escape"
)

//go:embed assets
var assets embed.FS

// A browser obeys direction overrides as a terminal does, so text from the cluster goes through the same escapes.
var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"text": escape.Line, "code": escape.Code, "altered": escape.NeededInCode, "alteredNote": func() string { return escape.AlteredCode },
	"count": words.Count, "elapsed": message.Elapsed, "age": func(since time.Time) string { return message.Elapsed(time.Since(since)) },
	"moment": func(at time.Time) string { return at.UTC().Format("2 Jan 15:04:05 UTC") },
}).ParseFS(assets, "assets/*.html"))

// view is one page. Exactly one of its last four fields is set.
type view struct {
	Title string
	// Live pages fetch themselves again.
	Live     bool
	Now      *nowView
	Incident *incidentView
	History  *historyView
	Problem  string
}

// problem is an error whose text is for the reader.
type problem struct {
	status int
	text   string
}

func (p problem) Error() string { return p.text }

func (s *site) page(build func(context.Context, url.Values) (view, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, err := build(r.Context(), r.URL.Query())
		failure, known := errors.AsType[problem](err)
		switch {
		case r.Context().Err() != nil:
			return
		case err == nil:
			failure.status = http.StatusOK
		case known:
			v = view{Title: http.StatusText(failure.status), Problem: failure.text}
		default:
			s.Logger.Warn("the page cannot read from NATS", "error", err)
			failure.status = http.StatusServiceUnavailable
			v = view{Title: "Cannot read the incidents", Live: true, Problem: "NATS did not give them, so nothing here says that all is well. unpend's log has the reason."}
		}
		var body bytes.Buffer
		if err := templates.ExecuteTemplate(&body, "page", v); err != nil {
			s.Logger.Error("cannot render the page", "error", err)
			http.Error(w, "The page cannot be shown. unpend's log has the reason.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(failure.status)
		_, _ = body.WriteTo(w) // The reader may have left.
	})
}

const pageSize = 50

// pager is the links between the pages of a list.
type pager struct {
	Number, Of     int
	Previous, Next string
}

// paged gives the part of a list that the query asks for, or the nearest that there is.
func paged[T any](list []T, query url.Values) ([]T, pager) {
	asked, _ := strconv.Atoi(query.Get("page"))
	p := pager{Of: max(1, (len(list)+pageSize-1)/pageSize)}
	p.Number = min(max(asked, 1), p.Of)
	link := func(number int) string {
		changed := maps.Clone(query)
		changed.Set("page", strconv.Itoa(number))
		return "?" + changed.Encode()
	}
	if p.Number > 1 {
		p.Previous = link(p.Number - 1)
	}
	if p.Number < p.Of {
		p.Next = link(p.Number + 1)
	}
	return list[(p.Number-1)*pageSize : min(len(list), p.Number*pageSize)], p
}

// choice is a filter with a fixed list of values.
type choice struct {
	Name, Label, Chosen string
	Values              []string
	// Optional offers "any" too.
	Optional bool
}

func incidentLink(cluster, id string) string {
	return "incident?" + url.Values{"cluster": {cluster}, "id": {id}}.Encode()
}
