package statesync

import "slices"

// mergeIDs adds ascending ids to an ascending list, and leaves out those that it has.
func mergeIDs(list, ids []uint64) []uint64 {
	end := len(list)
	list = append(list, ids...)
	for k, id := range slices.Backward(ids) {
		at, _ := slices.BinarySearch(list[:end], id)
		copy(list[at+k+1:], list[at:end])
		list[at+k] = id
		end = at
	}
	return slices.Compact(list)
}

// deleteAt deletes the items at some ascending indices.
func deleteAt(list []uint64, indices []int) []uint64 {
	for k, index := range indices {
		end := len(list)
		if k+1 < len(indices) {
			end = indices[k+1]
		}
		copy(list[index-k:], list[index+1:end])
	}
	return list[:len(list)-len(indices)]
}

// appendMissing appends the ids of one ascending list that another lacks.
func appendMissing(dst, ids, other []uint64) []uint64 {
	for _, id := range ids {
		for len(other) > 0 && other[0] < id {
			other = other[1:]
		}
		if len(other) == 0 || other[0] != id {
			dst = append(dst, id)
		}
	}
	return dst
}

func containsID(ids []uint64, id uint64) bool {
	_, found := slices.BinarySearch(ids, id)
	return found
}
