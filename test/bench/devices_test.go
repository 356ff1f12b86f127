//go:build unix

package main

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

const (
	deviceNodes, devicesPerNode = 1000, 8
	maxDeviceMiB                = 32
)

// fullSlice has the attributes that a GPU driver publishes.
func fullSlice(node string) *resourcev1.ResourceSlice {
	slice := objects.Slice(node, node, "H100", make([]int64, devicesPerNode)...)
	for i := range slice.Spec.Devices {
		device := &slice.Spec.Devices[i]
		for name, value := range map[resourcev1.QualifiedName]string{
			"uuid": fmt.Sprintf("GPU-%s-%024d", node, i), "architecture": "Hopper", "brand": "Example", "productName": "Example H100 80GB HBM3",
			"type": "gpu", "pcieBusID": fmt.Sprintf("0000:%02x:00.0", i), "driverVersion": "580.65.6", "computeCapability": "9.0.0",
		} {
			device.Attributes[name] = resourcev1.DeviceAttribute{StringValue: &value}
		}
		device.Capacity = map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{"memory": {Value: resource.MustParse("80Gi")}}
	}
	return slice
}

// BenchmarkDeviceMemory compares the daemon's peak memory without and with devices, once it has diagnosed a pod that
// no node has room for. Every device is taken, each by a claim of its own.
func BenchmarkDeviceMemory(b *testing.B) {
	ctx := b.Context()
	check := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	l, err := lab.Start(ctx, lab.Options{NoKubelet: true, NoControllers: true})
	check(err)
	defer l.Close()
	forEachNode := func(create func(node string) error) {
		var group errgroup.Group
		group.SetLimit(16)
		for i := range deviceNodes {
			group.Go(func() error { return create(fmt.Sprintf("gpu-%04d", i)) })
		}
		check(group.Wait())
	}
	peakWith := func(pod *corev1.Pod) float64 {
		check(l.Create(ctx, pod))
		r := rig.Start(b, rig.Options{Lab: l})
		opened, err := r.Events.Await(ctx, event.Opened, pod.Namespace, pod.Name)
		check(err)
		b.Log(opened.Data.Diagnosis.Summary, opened.Data.Diagnosis.Unchecked)
		used, err := usageOf(r.PID())
		check(errors.Join(err, r.Stop(ctx)))
		return used.peak
	}
	forEachNode(func(node string) error { return l.Create(ctx, objects.Node(node)) })
	without := peakWith(objects.Pod("default", "large", objects.Request("cpu", "5")))

	check(l.Create(ctx, objects.DeviceClass(), objects.ResourceClaim("default", "wanted", objects.Wants{Where: `model == "H100"`})))
	api := l.Client.ResourceV1()
	forEachNode(func(node string) error {
		slice, err := api.ResourceSlices().Create(ctx, fullSlice(node), metav1.CreateOptions{})
		for i := 0; i < devicesPerNode && err == nil; i++ {
			var claim *resourcev1.ResourceClaim
			name := node + "-" + strconv.Itoa(i)
			if claim, err = api.ResourceClaims("default").Create(ctx, objects.ResourceClaim("default", name, objects.Wants{}), metav1.CreateOptions{}); err == nil {
				objects.Holding(slice, name)(claim)
				claim.Status.Allocation.Devices.Results[0].Device, claim.Status.ReservedFor[0].UID = slice.Spec.Devices[i].Name, claim.UID
				_, err = api.ResourceClaims("default").UpdateStatus(ctx, claim, metav1.UpdateOptions{})
			}
		}
		return err
	})
	with := peakWith(objects.Pod("default", "trainer", objects.DevicesOf("wanted")))

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(without, "MiB-without")
	b.ReportMetric(with, "MiB-with")
	if with-without > maxDeviceMiB {
		b.Errorf("the devices take %.0f MiB (%.0f against %.0f), and may take %d", with-without, with, without, maxDeviceMiB)
	}
}
