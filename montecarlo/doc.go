// Package montecarlo prices options by simulating a stock's paths, and makes the random numbers for that.
//
// [Price] values a book of European, Asian, barrier, lookback and American options. A stock follows geometric
// Brownian motion or [Heston]'s model, or is a [Basket]. [PriceFunc] takes a payoff of your own. Every [Result] has its
// standard error, and results for separate ranges of paths combine with [Merge]. All functions are safe for
// concurrent use.
//
// Rates, yields and volatilities are yearly and continuously compounded, so 5% is 0.05, and times are in years.
//
// # Random numbers
//
// The generator is Philox4x32-10 (Salmon and others, 2011), and what follows is part of the API. Block n of a
// [Stream] is the four words that Philox makes from the key Seed and the counter (n, Index), each 64-bit number
// being split with its low word first. The stream's words are its blocks in order.
//
//	uniform float32  ((w >> 9) + ½) / 2²³, for each word w
//	uniform float64  ((w >> 12) + ½) / 2⁵², for each two words as one number w, the first its high half
//	normal           √(-2 ln u)·cos 2πv and then √(-2 ln u)·sin 2πv, for each two uniform numbers u and v
//
// So uniform numbers are never 0 or 1, and normal ones stay within 5.77 in float32 and 8.57 in float64. Words and
// uniform numbers have the same bits on every backend, and normal ones agree to a few roundings.
//
// Step j of path i takes normal number j of the stream {Seed, i}, whatever the backend, the workers, the range
// of paths or the rest of the book. The two precisions have different paths. Under importance sampling, which is
// described below, a shift is added to that number, and the stream's last block chooses the shift. Heston's
// model takes two numbers for each of its steps, and a basket one for each stock. Config.Sobol puts its own points
// in their place.
//
// # Accuracy
//
// The type argument is the precision of the paths. Sums over paths are kept in float64 on the CPU. A device
// sums a few thousand paths at a time around their mean, and the host joins those in float64. So the rounding
// of a float32 price stays near 1e-7 of the spot, however many paths there are.
//
// Steps are exact at a constant volatility, so an option that is watched at its steps has no error but the random one.
// See [Option] for continuous ones, [Heston] for its steps, and [Config] for the Greeks. Early exercise follows a rule
// that is fitted on paths of its own, and whose error can only lower the price. On one backend and instruction set,
// results have the same bits for any number of workers.
//
// # Rare paths
//
// Where a few rare paths carry the value, plain sampling gives too low a price and too low an error. So an option is
// priced by importance sampling if Volatility·√Expiry is above 1.25, or if its strike or barrier lies more than 2.5
// standard deviations out. Some paths are then steered toward the region that matters, and all are weighted.
// A value that rests on a chance below 1e-15 is given as 0. Heston's model, baskets, early exercise and a
// FirstFixing are always sampled plainly.
//
// A standard error still knows only the paths that came up. Two kinds of value need many paths: one that needs the
// stock to end in a narrow range, such as just inside a barrier, and that of a [Payoff] which pays only far from the
// spot or grows faster than the price.
package montecarlo
