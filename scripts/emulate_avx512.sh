#!/bin/bash
# Runs the short tests of internal/nn on a Skylake-X emulated by Bochs, and fails
# unless they pass with the avx512 path among them. Arguments go to the test binary.
#
# Needs Debian's bochs, bochs-term, bochsbios, vgabios, isolinux, syslinux-common,
# xorriso, cpio and busybox-static. VMLINUZ names a Linux image to boot; without
# it, Debian's cloud kernel is downloaded. LIMIT is the emulator's time in seconds.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{iso,root/tmp}
CGO_ENABLED=0 GOOS=linux GOARCH=amd64 "${GO:-go}" test -C "$(dirname "$0")/.." -c -o "$work/root/nn.test" ./internal/nn
[[ -z ${VMLINUZ:-} ]] || cp "$VMLINUZ" "$work/iso/vmlinuz"
cd "$work"
if [[ ! -f iso/vmlinuz ]]; then
	apt-get -qq download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ {print $2}')"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards './boot/vmlinuz-*' >iso/vmlinuz
fi

# Setting the terminal's mode waits for the serial port to drain.
cp /bin/busybox root/
cat >root/init <<END
#!/busybox sh
/nn.test -test.short -test.v ${*@Q}
echo "exit status \$?"
/busybox stty sane
/busybox poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >iso/initrd

# Bochs 2.7 misreports the size of the compacted XSAVE area, and Linux would
# answer by turning off AVX altogether.
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 iso/
cat >iso/isolinux.cfg <<END
default /vmlinuz initrd=/initrd console=ttyS0,115200 quiet clearcpuid=xsaves,xsavec mitigations=off cryptomgr.notests
END
xorrisofs -quiet -o boot.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table iso

cat >bochsrc <<END
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
megs: 512
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
display_library: term
speaker: enabled=0
sound: driver=dummy
panic: action=fatal
END
# Debian's Bochs starts in its debugger, and exits with 1 even on a clean power-off.
touch console
echo continue >debugger
TERM=vt100 timeout --foreground -s KILL "${LIMIT:-600}" nice bochs -f bochsrc -rc debugger </dev/null >bochs.log 2>&1 || true
tr -d '\r' <console | tee output

fail() {
	echo "$0: $1" >&2
	exit 1
}
if ! grep -q '^exit status' output; then
	tail bochs.log >&2
	fail "the emulator stopped or ran out of time before the tests ended"
fi
grep -qx 'exit status 0' output || fail "the tests failed"
passed=$(grep -c -e '--- PASS: [^ ]*/avx512 ' output) || fail "no test ran on the avx512 path"
echo "$passed tests passed on the avx512 path"
