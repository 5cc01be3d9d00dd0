package exchange

import (
	"math"
	"time"
)

// What a piece of news counts for: a new or amended order, and a withdrawal or a delay.
const (
	OrderNews  = 1.0
	MishapNews = 0.3
)

// longSchedule is the number of orders a truck beyond which rounds are cut back.
// The price of a round grows with up to the square of that number.
const longSchedule = 64

// Rounds returns how many rounds some news is worth to so many trucks with so many
// orders between them, at an effort of so many for each order. Groups share the
// work. A small group's rounds are cheap, so it gets more; but a few orders can be
// arranged in only a few ways. Very long schedules are dear to price, and get fewer.
func Rounds(effort, news float64, trucks, orders int) int {
	const least = 3 // one to price the schedules, and two to move the order that the news is about
	if effort == 0 || news == 0 || orders == 0 {
		return 0
	}
	share := GroupSize / float64(max(trucks, 4))
	perOrder := min(share*math.Sqrt(max(share, 1)), float64(orders)/2)
	if fit := float64(longSchedule*max(trucks, 1)) / float64(orders); fit < 1 {
		perOrder *= fit * fit
	}
	return max(int(min(effort*news*perOrder, 1e12)), least)
}

// A Stopwatch shares out wall-clock time over a day's talks, in place of a count of rounds.
type Stopwatch struct {
	end time.Time
	// news is how much more of it the day is expected to bring.
	news   float64
	began  time.Time
	budget time.Duration
}

// NewStopwatch returns a stopwatch for a day that is expected to bring so much news,
// and is to be planned within so much time from now.
func NewStopwatch(total time.Duration, news float64) *Stopwatch {
	return &Stopwatch{end: time.Now().Add(total), news: news}
}

// Start begins the talks for some news, and reports whether there is any time for them.
func (s *Stopwatch) Start(news float64) bool {
	s.began, s.budget = time.Now(), time.Duration(float64(time.Until(s.end))*news/max(s.news, news))
	s.news -= news
	return s.budget > 0
}

// Progress returns the share of their effort that talks have used: of their
// rounds or, if there is a stopwatch, of their time.
func (t *Talks) Progress(watch *Stopwatch) float64 {
	if watch != nil {
		return float64(time.Since(watch.began)) / float64(watch.budget)
	}
	return float64(t.rounds) / float64(t.agenda.Rounds)
}

// Over reports whether all the time is gone.
func (s *Stopwatch) Over() bool { return time.Now().After(s.end) }
