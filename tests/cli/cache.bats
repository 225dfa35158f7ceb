#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Routes are kept between runs, and a result never shows whether they were.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_CACHE_HOME=$PWD/cache
	routes=$XDG_CACHE_HOME/cmstorm/routes
	mkdir bin
	printf '#!/bin/sh\necho >>%q\nexec %q "$@"\n' "$PWD/starts" \
		"$(PATH=$PATH:/usr/sbin command -v ibsim)" >bin/ibsim
	chmod +x bin/ibsim
	PATH=$PWD/bin:$PATH
	cat >storm.ini <<-END
		[fabric]
		hosts = 40
		carriage = tables
		[hosts 0]
		accept_time = 4s
	END
}

# starts COUNT COMMAND...: cmstorm succeeds, and has started so many fabrics.
starts() {
	: >starts
	cmstorm "${@:2}" >result
	[[ -s result && $(wc -l <starts) == "$1" ]]
}

@test "a second run starts no fabric, and gives the same result and capture" {
	starts 1 run storm.ini --json --pcap first.pcap
	mv result first
	starts 0 run storm.ini --json --pcap second.pcap
	cmp first result
	cmp first.pcap second.pcap
	starts 0 run storm.ini --set job.pattern=ring --set fabric.loss=5%
	starts 0 compare storm.ini
}

@test "compare routes once, also where MADs cross ibsim" {
	starts 1 compare storm.ini
	starts 1 compare storm.ini --set fabric.carriage=ibsim
}

@test "cables, path records and carriage = ibsim get the live fabric" {
	starts 1 run storm.ini
	starts 1 run storm.ini --set 'script.at 1s=unlink hosts 3'
	starts 1 run storm.ini --set job.path_records=asked
	starts 1 run storm.ini --set fabric.carriage=ibsim
}

@test "another fabric, engine, ibsim or OpenSM is routed anew" {
	starts 1 run storm.ini
	starts 1 run storm.ini --set fabric.hosts=41
	starts 1 run storm.ini --set fabric.routing=minhop --json
	starts 0 run storm.ini --set fabric.routing=minhop --json
	jq -e '.fabric.routing == "minhop"' result
	echo '# newer' >>bin/ibsim
	starts 1 run storm.ini
	cp "$(PATH=$PATH:/usr/sbin command -v opensm)" bin
	starts 0 run storm.ini
	echo >>bin/opensm
	starts 1 run storm.ini
}

@test "a damaged file is replaced, and never used" {
	starts 1 run storm.ini --set fabric.routing=minhop
	mv "$routes"/* other
	starts 1 run storm.ini --json
	mv result first
	file=$(echo "$routes"/*)
	size=$(stat -c %s "$file")
	for damage in "truncate -s 0" "truncate -s -1" "truncate -s +1" "cp other" \
		"flip 0" "flip 70" "flip 110" "flip $((size - 100))"; do
		$damage "$file"
		starts 1 run storm.ini --json
		cmp first result
	done
	starts 0 run storm.ini
}

# flip OFFSET FILE
flip() {
	printf '\252' | dd of="$2" bs=1 seek="$1" conv=notrunc status=none
}

@test "a cache that cannot be written only costs time" {
	touch cache
	starts 1 run storm.ini 2>errors
	starts 1 run storm.ini 2>>errors
	[[ ! -s errors ]]
}

@test "the routes that were used longest ago go, past 512 MiB or 256 fabrics" {
	starts 1 run storm.ini
	touch -d '3 days ago' "$routes"/*
	truncate -s 300M "$routes"/{old,newer}
	touch -d '2 days ago' "$routes/old"
	touch -d '1 day ago' "$routes/newer"
	starts 0 run storm.ini
	starts 1 run storm.ini --set fabric.hosts=41
	[[ -e $routes/newer && ! -e $routes/old ]]
	touch -d '5 days ago' "$routes"/small{1..300}
	starts 1 run storm.ini --set fabric.hosts=42
	[[ $(find "$routes" -type f | wc -l) == 256 ]]
	starts 0 run storm.ini
}
