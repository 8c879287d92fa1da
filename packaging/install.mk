# Installation, the Debian package and the tarball.
PREFIX ?= /usr/local
# Whoever builds a package maintains it. These are the variables that Debian's own tools read.
DEB_MAINTAINER ?= $(if $(DEBEMAIL),$(strip $(DEBFULLNAME) <$(DEBEMAIL)>),The forester project)
DEB_FOLDER ?= build

DEST = $(DESTDIR)$(PREFIX)
ZSH_COMPLETIONS ?= share/zsh/site-functions
# SOURCE:PLACE, under the prefix.
DATA = docs/forester.1:share/man/man1/forester.1 \
	cli/completions/forester.bash:share/bash-completion/completions/forester \
	cli/completions/forester.zsh:$(ZSH_COMPLETIONS)/_forester \
	cli/completions/forester.fish:share/fish/vendor_completions.d/forester.fish

TO_INSTALL = $(PROGRAM)
install: $(PROGRAM)
	umask 022; mkdir -p '$(DEST)/bin' $(foreach file,$(DATA),'$(DEST)/$(dir $(lastword $(subst :, ,$(file))))')
	install -m 755 $(TO_INSTALL) '$(DEST)/bin/forester'
	ln -sf forester '$(DEST)/bin/kubectl-forester'
	set -e; for file in $(DATA); do install -m 644 "$${file%:*}" '$(DEST)'/"$${file#*:}"; done

uninstall:
	$(RM) '$(DEST)/bin/forester' '$(DEST)/bin/kubectl-forester'
	set -e; for file in $(DATA); do $(RM) '$(DEST)'/"$${file#*:}"; done

DEB_WORK = $(BUILD)/deb
deb: $(PROGRAM)
	$(RM) -r $(DEB_WORK)
	$(MAKE) install DESTDIR=$(DEB_WORK)/debian/forester PREFIX=/usr ZSH_COMPLETIONS=share/zsh/vendor-completions
	packaging/deb.sh $(DEB_WORK) $(VERSION) "$(DEB_MAINTAINER)" '$(DEB_FOLDER)'

# The objects that were tested, linked again: against glibc 2.28, and libraries that ask no more of it.
# ncurses is Debian's, as conda-forge's cannot read a Linux host's terminfo folders.
DIST_NAME = forester-$(VERSION)-linux-$(shell uname -m)
DIST_WORK = $(BUILD)/dist
DIST_FOLDER ?= dist
DIST_URL ?=
dist-libraries: | $(AFTER_DEPS)
	.ci/deps.sh dist

$(DIST_WORK)/forester: $(BUILD)/cli/main.o $(LIBRARY) dist-libraries
	@mkdir -p $(@D)
	packaging/link.sh '$(CC) $(LINK_HARDENING)' $@ $(filter %.o %.a,$^)

dist: $(DIST_WORK)/forester $(PROGRAM)
	$(RM) -r $(DIST_WORK)/$(DIST_NAME)
	$(MAKE) install TO_INSTALL=$< DESTDIR=$(DIST_WORK)/$(DIST_NAME) PREFIX=
	packaging/dist.sh $(DIST_WORK)/$(DIST_NAME) $(VERSION) '$(DIST_FOLDER)' '$(DIST_URL)'

.PHONY: install uninstall deb dist dist-libraries
