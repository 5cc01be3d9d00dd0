// Package market defines the messages between the world, the board and the trucks.
//
//	world --News (posts, reports)--> board --Call--> truck --Bid--> board
//	board --Award--> truck --Ack--> board --Dispatch--> truck and world
//
// Messages are plain data: numbers, and lists and records of numbers, which
// protobuf can carry. Trucks and orders go by their position in the day. Nobody
// changes a message once it is sent.
//
// Delivery may fail, repeat or come late. So each message between the board and
// a truck has a [Stamp], and an [Award] states a truck's whole schedule under a
// version number. Reports and dispatches get no reply, so they are numbered, and
// each bid and acknowledgement shows whether any was missed: see [Heard].
package market
