package lbm

import "hash/crc32"

// A checksummed is the CRC-32C of some bytes, and their number.
type checksummed struct {
	sum    uint32
	length int64
}

func checksum(b []byte) checksummed { return checksummed{crc32.Checksum(b, castagnoli), int64(len(b))} }

// Write extends the bytes.
func (c *checksummed) Write(b []byte) (int, error) {
	c.sum, c.length = crc32.Update(c.sum, castagnoli, b), c.length+int64(len(b))
	return len(b), nil
}

// join extends the bytes by others, of which only the checksum is known. A CRC is a remainder of polynomials over GF(2),
// so appending n bytes multiplies it by x⁸ⁿ.
func (c *checksummed) join(next checksummed) {
	power := uint32(1) << (31 - 8) // x⁸; the highest bit is x⁰
	for n := next.length; n > 0; n, power = n/2, multiplyRemainders(power, power) {
		if n%2 == 1 {
			c.sum = multiplyRemainders(c.sum, power)
		}
	}
	c.sum, c.length = c.sum^next.sum, c.length+next.length
}

func multiplyRemainders(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= a >> 31 * b
		b = b>>1 ^ b&1*crc32.Castagnoli // times x
	}
	return product
}
