package main

func Example() {
	main()
	// Output:
	// Saved: tick 0, and the top crate is 4.5 m up
	// After a throw: tick 300, and the top crate is 0.5 m up
	// Restored: tick 0, and the top crate is 4.5 m up
	// After a throw: tick 300, and the top crate is 0.5 m up
	// Both throws end in the same bits: true
}
