package rigid

func moveMotionsGo(shifts, motions []float32, time float32) {
	for i, motion := range motions[:len(shifts)] {
		shifts[i] += time * motion
	}
}

func warmMotionsGo(motions, previous []float32) {
	for i, before := range previous[:len(motions)] {
		now := motions[i]
		motions[i], previous[i] = now+(now-before), now
	}
}
