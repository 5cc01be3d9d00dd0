// Package desk is the live service's knowledge of the world: every order, every
// truck, and what the planner and the drivers have said of them. It stands where
// sim.World stands in a simulation, giving the board its news and taking its dispatches.
//
// A [Desk] reads no clock and writes nothing. It collects its changes as journal
// records, from which [Restore] makes it again.
//
// The board holds only open and tentative orders. A published order is in its
// truck's queue here, and the board merely sees a truck that is busy until that
// queue is done, so no trade can move it. Since the desk knows all that matters,
// the board and its trucks can be replaced at any time: see [Desk.Muster].
package desk
