package actors

import (
	"cmp"
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"
)

// A stage is an actor system with the goroutines that run it.
type stage struct {
	system  *actor.ActorSystem
	workers *pool
	logger  *zap.Logger
}

func newStage(logger *zap.Logger) stage {
	s := stage{workers: &pool{}, logger: cmp.Or(logger, zap.NewNop())}
	s.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(zapslog.NewHandler(s.logger.Core(), zapslog.WithName("protoactor")))
	}))
	return s
}

// close stops the stage's top actor, which stops its children first, and then the stage.
func (s *stage) close(top *actor.PID) {
	if err := s.system.Root.PoisonFuture(top).Wait(); err != nil {
		s.logger.Warn("the actors did not stop", zap.Error(err))
	}
	s.workers.close()
	s.system.Shutdown()
}
