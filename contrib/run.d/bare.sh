# shellcheck shell=bash disable=SC2154 # root is contrib/run's
# Runs the README's two commands on HEAD in a bare Debian 12, after installing and purging what debs has built.
((EUID == 0)) || die "debootstrap and chroot need root"
need debootstrap git
system=$root/build/bare
mirror=$(debian_mirror)

# inside COMMAND: the mounts are in a namespace of their own, and end with the command.
inside() {
	# shellcheck disable=SC2016 # the inner shell expands them
	unshare --mount --propagation private bash -ec '
		for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
		mount --rbind "$1" "$1" && cd "$1" && mount --move . /
		exec chroot . env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive bash -ec "$2"' - "$system" "$1"
}

echo "Making a bare Debian 12 in build/bare"
rm -rf --one-file-system "$system"
mkdir -p "$system"
quietly "$system.log" debootstrap --variant=minbase bookworm "$system" "$mirror"
apt-config dump Acquire | grep -i '::proxy' >"$system/etc/apt/apt.conf.d/proxy" || true
cp /etc/hosts "$system/etc"

if compgen -G 'build/debs/*.deb' >/dev/null; then
	echo "Installing the packages"
	cp build/debs/*.deb "$system/tmp"
	quietly "$system.log" inside 'apt-get update && apt-get install -y --no-install-recommends /tmp/*.deb'
	inside 'moor_info && /usr/libexec/moor/demo'
	quietly "$system.log" inside 'apt-get autopurge -y "libmoor*" "moor-*"'
fi

mkdir "$system/root/moor"
git archive HEAD | tar -x -C "$system/root/moor"
inside 'cd /root/moor && contrib/run demo && contrib/run tests'
