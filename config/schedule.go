package config

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
	// The image has no zone files.
	_ "time/tzdata"
)

// Hours is the same hours on some days of each week. The zero value is all the time.
type Hours struct {
	// Days are those on which the hours begin. Empty means every day.
	Days []string `koanf:"days"`
	// From and To are times of day, and default to midnight. A To that is not after From is on the next day.
	From string `koanf:"from"`
	To   string `koanf:"to"`
	Zone string `koanf:"zone"`
}

// Deadline is a time in RFC 3339, or empty for none.
type Deadline string

// parse allows a space for the T, as RFC 3339 and YAML do.
func (d Deadline) parse() (time.Time, error) {
	return time.Parse(time.RFC3339, strings.Replace(string(d), " ", "T", 1))
}

// weekdays is in the order of time.Weekday.
var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// weekdayOf takes a day's name in any case, short or in full.
func weekdayOf(name string) (day time.Weekday, ok bool) {
	for i, short := range weekdays {
		if day = time.Weekday(i); strings.EqualFold(name, short) || strings.EqualFold(name, day.String()) {
			return day, true
		}
	}
	return 0, false
}

func parseTimeOfDay(text string) (time.Time, error) {
	if text == "24:00" {
		text = ""
	}
	return time.Parse("15:04", cmp.Or(text, "00:00"))
}

// zones caches locations by name, as loading one reads a file.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, known := zones.Load(name); known {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

func (h Hours) isSet() bool { return len(h.Days) > 0 || h.From+h.To+h.Zone != "" }

func (h Hours) beginsOn(day time.Weekday) bool {
	return len(h.Days) == 0 || slices.ContainsFunc(h.Days, func(name string) bool {
		named, _ := weekdayOf(name)
		return named == day
	})
}

// at reports whether a time is within the hours, which must be valid, and gives when they next begin or end.
func (h Hours) at(now time.Time) (within bool, changesAt time.Time) {
	zone, err := loadZone(h.Zone)
	if !h.isSet() || err != nil {
		return err == nil, time.Time{}
	}
	from, _ := parseTimeOfDay(h.From)
	to, _ := parseTimeOfDay(h.To)
	year, month, today := now.In(zone).Date()
	on := func(day int, clock time.Time) time.Time {
		return firstReading(time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, time.UTC), zone)
	}
	// Yesterday's hours may reach into today. The week always has a later beginning.
	for day := today - 1; ; day++ {
		start, end := on(day, from), on(day, to)
		if !to.After(from) {
			end = on(day+1, to)
		}
		switch weekday := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Weekday(); {
		case !h.beginsOn(weekday) || !start.Before(end):
		case now.Before(start):
			return false, start
		case now.Before(end):
			return true, end
		}
	}
}

// firstReading gives when a zone's clocks first reach a wall time, which is given as UTC. Where the clocks change,
// time.Date may give an hour too early or too late.
func firstReading(wall time.Time, zone *time.Location) time.Time {
	before := wall.Add(-24 * time.Hour).In(zone)
	readingAt := func(t time.Time) time.Time {
		_, offset := t.Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	_, change := before.ZoneBounds()
	if reading := readingAt(before); change.IsZero() || reading.Before(change) {
		return reading
	}
	return slices.MaxFunc([]time.Time{change, readingAt(change)}, time.Time.Compare)
}

// at reports whether the override applies at a time, and gives when that may next change, or zero.
func (o Override) at(now time.Time) (applies bool, changesAt time.Time) {
	until, _ := o.Until.parse()
	if !until.IsZero() && !now.Before(until) {
		return false, time.Time{}
	}
	applies, changesAt = o.During.at(now)
	return applies, sooner(changesAt, until)
}

// sooner takes zero for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (c *validator) schedule(key string, o Override) {
	_, err := o.Until.parse()
	c.require(o.Until == "" || err == nil, key+".until",
		"%q is not a time; write it with its offset, like 2027-01-15T18:00:00Z or 2027-01-15T19:00:00+01:00", o.Until)
	hours := o.During
	if key += ".during"; !hours.isSet() {
		return
	}
	for i, name := range hours.Days {
		_, known := weekdayOf(name)
		c.require(known, entry(key+".days", i), "%q is not a day; list each of them, as in [sat, sun]", name)
	}
	from, err := parseTimeOfDay(hours.From)
	c.require(err == nil && hours.From != "24:00", key+".from", `%q is not a time of day; write it like "02:00" or "22:30"`, hours.From)
	to, err := parseTimeOfDay(hours.To)
	c.require(err == nil, key+".to", `%q is not a time of day; write it like "06:00" or "22:30"`, hours.To)
	c.require(!from.Equal(to) || from.Hour()+from.Minute() == 0, key+".to", "this equals from; for whole days, leave out both")
	c.require(len(hours.Days) > 0 || !from.Equal(to), key, "this is all the time; set days, or from and to")
	c.require(hours.Zone != "", key, "this has no zone; name the one that the hours are in, such as Europe/Berlin or UTC")
	_, err = loadZone(hours.Zone)
	c.require(err == nil && hours.Zone != "Local", key+".zone", "%q is no time zone; give its name, such as Europe/Berlin or UTC", hours.Zone)
}
