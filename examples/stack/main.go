// Command stack builds a pyramid of boxes, knocks it down with a ball on a chain, and writes the film as an animated GIF.
// A rigid.World does the physics, and its ray casts draw the pictures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image/gif"
	"os"

	"github.com/throughput/throughput/rigid"
)

const (
	framesPerSecond = 25
	stepsPerFrame   = 3
	filmSeconds     = 5
)

func main() {
	output := flag.String("o", "stack.gif", "the GIF file to write")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*output); err != nil {
		fmt.Fprintln(os.Stderr, "stack:", err)
		os.Exit(1)
	}
	fmt.Println("wrote", *output)
}

func run(output string) error {
	world, err := newWorld()
	if err != nil {
		return err
	}
	defer world.Close()

	var film gif.GIF
	for range filmSeconds * framesPerSecond {
		picture, err := draw(world)
		if err := errors.Join(err, advance(world, stepsPerFrame)); err != nil {
			return err
		}
		film.Image, film.Delay = append(film.Image, picture), append(film.Delay, 100/framesPerSecond)
	}
	file, err := os.Create(output)
	if err != nil {
		return err
	}
	return errors.Join(gif.EncodeAll(file, &film), file.Close())
}

func advance(world *rigid.World, steps int) (err error) {
	for i := 0; i < steps && err == nil; i++ {
		err = world.Step(1.0 / (framesPerSecond * stepsPerFrame))
	}
	return err
}
