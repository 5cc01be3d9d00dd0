// Package learned routes capacitated deliveries with a hierarchy of two networks,
// after Lo and Lee, "A Scalable Approach for Vehicle Routing Problem with
// Reinforcement Learning".
//
// [Solve] groups the stops into districts, by their labels or else by their places,
// and splits large districts again. The city network orders the districts by their
// centroids. At each of its steps the district network routes one district, and hands
// back where the last vehicle stands and what load it has left; that vehicle goes on
// into the next district. Both are attention encoder-decoders with capacity masks.
//
// Beyond the paper, the districts are then redrawn a few times around whole routes. The district
// network routes each afresh, and the shorter routes stay. Every route is the network's
// own work: nothing here moves or swaps a stop.
//
// The zero [Options] use the shipped weights and a beam whose width suits the
// problem's size. Package training makes new weights.
//
// The routes keep the capacity and the limits on length and duration. They may be
// more than the problem's Vehicles: [cvrp.Problem.Score] says so.
package learned
