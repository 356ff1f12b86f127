package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

const (
	day     = 24 * time.Hour
	maxDays = 400
	// maxSeries is how many colours the style sheet has. The last stands for all the smaller causes.
	maxSeries = 6
	// chartHeight is in the units of the picture, in which a day is 1 wide.
	chartHeight = 100
)

// chart is the time stuck on each day in UTC, stacked by cause.
type chart struct {
	Days        int
	First, Last string
	// Peak is the height of the highest day.
	Peak   time.Duration
	Legend []string
	Bars   []bar
}

type bar struct {
	X, Series  int
	Y, Height  float64
	Day, Cause string
	Stuck      time.Duration
}

// newChart gives nil if nothing was stuck. It takes each incident to have been stuck in one stretch from its start.
func newChart(incidents []endedIncident, from, until time.Time) *chart {
	from = from.UTC().Truncate(day)
	c := &chart{Days: int(until.Sub(from)/day) + 1, First: from.Format("2 Jan"), Last: until.UTC().Format("2 Jan")}
	seriesOf := c.chooseSeries(incidents)
	stuck := make([][maxSeries]time.Duration, c.Days)
	for _, e := range incidents {
		start := time.Unix(e.Since, 0).Sub(from)
		for at, end := max(0, start), start+e.Stuck; at < end && int(at/day) < c.Days; at = at.Truncate(day) + day {
			stuck[at/day][seriesOf[e.Cause]] += min(end, at.Truncate(day)+day) - at
		}
	}
	for _, ofDay := range stuck {
		var total time.Duration
		for _, part := range ofDay {
			total += part
		}
		c.Peak = max(c.Peak, total)
	}
	if c.Peak == 0 {
		return nil
	}
	for x, ofDay := range stuck {
		top := float64(chartHeight)
		for series, part := range ofDay {
			if height := chartHeight * float64(part) / float64(c.Peak); part > 0 {
				top -= height
				c.Bars = append(c.Bars, bar{x, series, top, height, from.AddDate(0, 0, x).Format("2 Jan"), c.Legend[series], part})
			}
		}
	}
	return c
}

// chooseSeries fills in the legend, with the costliest cause first.
func (c *chart) chooseSeries(incidents []endedIncident) map[event.Cause]int {
	totals, seriesOf := map[event.Cause]time.Duration{}, map[event.Cause]int{}
	for _, e := range incidents {
		totals[e.Cause] += e.Stuck
	}
	for i, cause := range slices.SortedFunc(maps.Keys(totals), func(a, b event.Cause) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) }) {
		if seriesOf[cause] = min(i, maxSeries-1); i < maxSeries {
			c.Legend = append(c.Legend, string(cause))
		} else {
			c.Legend[maxSeries-1] = "the rest"
		}
	}
	return seriesOf
}
