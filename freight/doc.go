// Package freight holds the trade's facts: places, orders, trucks, plans, and
// what doing an order costs.
//
// Times are minutes from the day's midnight and may pass 1440. Distances are
// kilometres.
//
// A [Day] is what people write. [Compile] checks it and gives a [Setup], in
// which names have become numbers and places have become points on the globe.
// Everything that plans or simulates works on that form, and prices orders with
// [Rules.Do] alone, or with [Rules.Price], which does the same to a copy of the truck.
package freight
